"""What words mean: general English, and the names in one caller's view."""
