"""The account of one round's cards. Pure: no I/O, no clock.

`happened.py` has what the launcher did, and `said.py` what people said about cards. `Account` reads both in the order
in which they came, and so knows who is due cards, who owes presses, which cards are nobody's, and what the hopper
holds. After an Undo it simply reads them again, without the tap that was taken back. Read `account.py` first.
"""
