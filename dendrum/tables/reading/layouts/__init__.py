"""Stages that change which rows and columns a table has: for matrices, for baskets, and to take out totals."""
