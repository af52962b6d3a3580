"""One reader for each tracker."""
