kustomize: {images: ["example.com/app:1.1"]}
