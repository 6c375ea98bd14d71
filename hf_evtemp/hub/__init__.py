"""Cards, dataset folders and pushes to the Hugging Face Hub."""
