"""The Visual Inference Chain as a LangGraph component."""
