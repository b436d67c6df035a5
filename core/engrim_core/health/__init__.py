"""What the memory is worth: is it still true, is it used, and what has to be said again and again?"""
