"""All that only a very small model needs: its prompts, its simpler questions, its thresholds."""
