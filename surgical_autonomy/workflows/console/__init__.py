"""The operator's page: what it shows, and its server. The `console` node feeds both."""
