"""HTTP only: parse a request, call the layers below, render the answer."""
