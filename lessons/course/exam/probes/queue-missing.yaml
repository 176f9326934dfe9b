apiVersion: jobs.example.com/v1
kind: Queue
metadata: {name: exam-probe}
spec: {workers: 4, retries: 7}
