"""Mining frequent and high-utility itemsets."""
