"""The live view and the reports. They read the store, and never call a plugin."""
