"""Leaders: their policy, the rally, training and the study."""
