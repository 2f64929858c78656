"""All inference: pure functions from a sample of the input and the user's options to a `Schema`.

Each rule of the table in docs/input.md is a function here. Where no reading or several fit, a rule raises
`InputError` with a `Suggestion` for each plausible one.
"""
