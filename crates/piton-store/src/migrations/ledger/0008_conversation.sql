-- The rule that a statement makes an exception to.
ALTER TABLE rules ADD limits INTEGER;
