"""The `surgical-autonomy` command. Each module imports heavy libraries only when it runs."""
