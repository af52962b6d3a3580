"""`swarmlead doctor`: `survey` listens to a fleet, and `findings` says what is wrong with it."""
