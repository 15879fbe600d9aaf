package catalog

// PullTime lets a test shorten the wait for a silent registry.
var PullTime = &pullTime
