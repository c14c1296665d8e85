"""What several nodes do with the images: read them, choose views of them, and ask of them."""
