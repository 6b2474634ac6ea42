---
﻿metadata:
  name: web
apiVersion: v1
kind: Pod
