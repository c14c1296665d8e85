"""Reading text: plans, lists, model markup and conversations."""
