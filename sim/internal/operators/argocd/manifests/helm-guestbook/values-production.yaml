service:
  type: LoadBalancer
