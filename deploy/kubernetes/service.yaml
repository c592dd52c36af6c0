apiVersion: v1
kind: Service
metadata:
  name: eggladder
spec:
  ports:
    - name: grpc
      port: 50051
      targetPort: grpc
      appProtocol: kubernetes.io/h2c
