# How many pods the operator has. One of them leads.
replicas: 1
