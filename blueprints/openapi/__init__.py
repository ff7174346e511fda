"""The API's description. A route declares what it takes once, and that both checks requests and documents them."""
