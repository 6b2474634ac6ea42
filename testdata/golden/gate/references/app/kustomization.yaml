resources:
- web.yaml
- ../gone
- ../submodule
- https://example.com/base.git
transformers:
- plugin.yaml
