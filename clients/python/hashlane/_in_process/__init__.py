"""The calls, on the native module. This package is loaded on first use."""
