"""Raw demonstrations: simulating them, and naming the actions in them."""
