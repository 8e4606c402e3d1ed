# Balances connections, so all the calls of one client go to one pod.
apiVersion: v1
kind: Service
metadata:
  name: hashlane
spec:
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: https}
---
# An address for each ready pod, for proxies and clients that balance each call.
apiVersion: v1
kind: Service
metadata:
  name: hashlane-pods
spec:
  clusterIP: None
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: https}
    - {name: metrics, port: 9464, targetPort: metrics}
