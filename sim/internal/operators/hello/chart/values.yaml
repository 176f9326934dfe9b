# How many pods serve the page.
replicas: 1
# What the page says.
message: Hello
