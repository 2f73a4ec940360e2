"""What the API and the pages share: who may ask, how a refusal is answered, and slow jobs."""
