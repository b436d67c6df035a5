"""What opens over a tab. Each is imported when first used, which keeps the app's start short."""
