"""The arithmetic behind a number, laid out to be read. Results come from `importance`, never from here."""
