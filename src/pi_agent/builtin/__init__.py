"""The extensions that come with Pi. They use only what any extension can."""
