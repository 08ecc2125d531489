"""How plugins look in a page: the token contract, themes, their files, and what the user chose."""
