"""The browser view: its server, its page, and the pictures that the page is sent."""
