"""The pages of engineers, analysts and auditors."""
