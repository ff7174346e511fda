"""What a provider may call, generated from the view of the person asking."""
