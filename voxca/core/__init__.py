"""Plain data and helpers that every other layer shares. Nothing here touches a device."""
