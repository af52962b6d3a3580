"""The swarmlead command."""
