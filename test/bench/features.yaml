apiVersion: gateway.nginx.org/v1alpha2
kind: NginxProxy
metadata: {name: features}
spec:
  waf: {enable: true}
  telemetry: {exporter: {endpoint: "$COLLECTOR"}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: features}
spec:
  gatewayClassName: $CLASS
  infrastructure: {parametersRef: {group: gateway.nginx.org, kind: NginxProxy, name: features}}
  listeners:
    - {name: http, port: 80, protocol: HTTP}
    - {name: https, port: 443, protocol: HTTPS, tls: {certificateRefs: [{name: features}]}}
    - {name: mutual, port: 8443, protocol: HTTPS, tls: {certificateRefs: [{name: features}]}}
  tls:
    frontend:
      default: {}
      perPort: [{port: 8443, tls: {validation: {caCertificateRefs: [{group: "", kind: ConfigMap, name: clients}]}}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: clients}
data: {ca.crt: $CLIENT_CA}
---
apiVersion: v1
kind: Service
metadata: {name: origin-again}
spec: {selector: {bench: origin}, ports: [{port: 80}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: plain}
spec:
  parentRefs: [{name: features}]
  hostnames: [plain.bench.test]
  rules:
    - backendRefs: [{name: origin, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: tls}
spec:
  parentRefs: [{name: features}]
  hostnames: [tls.bench.test, tls-own-client.bench.test, client-certificate.bench.test]
  rules:
    - backendRefs: [{name: origin, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: http2}
spec:
  parentRefs: [{name: features}]
  hostnames: [http2.bench.test]
  rules:
    - backendRefs: [{name: origin, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata: {name: grpc}
spec:
  parentRefs: [{name: features}]
  hostnames: [grpc.bench.test]
  rules:
    - backendRefs: [{name: origin, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: header-match}
spec:
  parentRefs: [{name: features}]
  hostnames: [header-match.bench.test]
  rules:
    - backendRefs: [{name: origin, port: 80}]
      matches: [{headers: [{name: tier, value: gold}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: weights}
spec:
  parentRefs: [{name: features}]
  hostnames: [weights.bench.test]
  rules:
    - backendRefs: [{name: origin, port: 80, weight: 9}, {name: origin-again, port: 80, weight: 1}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: rewrite}
spec:
  parentRefs: [{name: features}]
  hostnames: [rewrite.bench.test]
  rules:
    - backendRefs: [{name: origin, port: 80}]
      matches: [{path: {value: /bench.Service}}]
      filters: [{type: URLRewrite, urlRewrite: {path: {type: ReplacePrefixMatch, replacePrefixMatch: /v2}}}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: retry}
spec:
  parentRefs: [{name: features}]
  hostnames: [retry.bench.test]
  rules:
    - backendRefs: [{name: origin, port: 80}]
      retry: {attempts: 2, codes: [503]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: rate-limit}
spec:
  parentRefs: [{name: features}]
  hostnames: [rate-limit.bench.test]
  rules:
    - backendRefs: [{name: origin, port: 80}]
---
apiVersion: gateway.nginx.org/v1alpha1
kind: RateLimitPolicy
metadata: {name: rate-limit}
spec:
  targetRefs: [{group: gateway.networking.k8s.io, kind: HTTPRoute, name: rate-limit}]
  rateLimit: {local: {rules: [{key: $binary_remote_addr, rate: 1000000r/s, burst: 100000, noDelay: true}]}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: shared-rate-limit}
spec:
  parentRefs: [{name: features}]
  hostnames: [shared-rate-limit.bench.test]
  rules:
    - backendRefs: [{name: origin, port: 80}]
      filters: [{type: ExtensionRef, extensionRef: {group: k8s.nginx.org, kind: Policy, name: shared-rate-limit}}]
---
apiVersion: k8s.nginx.org/v1
kind: Policy
metadata: {name: shared-rate-limit}
spec: {rateLimit: {key: "${binary_remote_addr}", zoneSize: 1m, rate: 1000000r/s, burst: 100000, noDelay: true}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: access-control}
spec:
  parentRefs: [{name: features}]
  hostnames: [access-control.bench.test]
  rules:
    - backendRefs: [{name: origin, port: 80}]
      filters: [{type: ExtensionRef, extensionRef: {group: k8s.nginx.org, kind: Policy, name: access-control}}]
---
apiVersion: k8s.nginx.org/v1
kind: Policy
metadata: {name: access-control}
spec: {accessControl: {allow: [10.0.0.0/8]}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: basic-auth}
spec:
  parentRefs: [{name: features}]
  hostnames: [basic-auth.bench.test]
  rules:
    - backendRefs: [{name: origin, port: 80}]
      filters: [{type: ExtensionRef, extensionRef: {group: gateway.nginx.org, kind: AuthenticationFilter, name: basic-auth}}]
---
apiVersion: gateway.nginx.org/v1alpha1
kind: AuthenticationFilter
metadata: {name: basic-auth}
spec: {type: Basic, basic: {realm: bench, secretRef: {name: basic-auth}}}
---
apiVersion: v1
kind: Secret
metadata: {name: basic-auth}
stringData: {auth: "$HTPASSWD"}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: api-key}
spec:
  parentRefs: [{name: features}]
  hostnames: [api-key.bench.test]
  rules:
    - backendRefs: [{name: origin, port: 80}]
      filters: [{type: ExtensionRef, extensionRef: {group: k8s.nginx.org, kind: Policy, name: api-key}}]
---
apiVersion: k8s.nginx.org/v1
kind: Policy
metadata: {name: api-key}
spec: {apiKey: {clientSecret: api-key, suppliedIn: {header: [x-api-key]}}}
---
apiVersion: v1
kind: Secret
metadata: {name: api-key}
type: nginx.org/apikey
stringData: {bench: bench-key}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: jwt}
spec:
  parentRefs: [{name: features}]
  hostnames: [jwt.bench.test]
  rules:
    - backendRefs: [{name: origin, port: 80}]
      filters: [{type: ExtensionRef, extensionRef: {group: gateway.nginx.org, kind: AuthenticationFilter, name: jwt}}]
---
apiVersion: gateway.nginx.org/v1alpha1
kind: AuthenticationFilter
metadata: {name: jwt}
spec: {type: JWT, jwt: {realm: bench, source: File, file: {secretRef: {name: jwt}}}}
---
apiVersion: v1
kind: Secret
metadata: {name: jwt}
stringData: {auth: '$JWKS'}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: oidc}
spec:
  parentRefs: [{name: features, sectionName: https}]
  hostnames: [oidc.bench.test]
  rules:
    - backendRefs: [{name: origin, port: 80}]
      filters: [{type: ExtensionRef, extensionRef: {group: gateway.nginx.org, kind: AuthenticationFilter, name: oidc}}]
---
apiVersion: gateway.nginx.org/v1alpha1
kind: AuthenticationFilter
metadata: {name: oidc}
spec:
  type: OIDC
  oidc: {issuer: "$ISSUER", clientID: "$CLIENT_ID", clientSecretRef: {name: oidc}, caCertificateRefs: [{name: oidc}]}
---
apiVersion: v1
kind: Secret
metadata: {name: oidc}
stringData: {client-secret: "$CLIENT_SECRET", ca.crt: $PROVIDER_CA}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: external-auth}
spec:
  parentRefs: [{name: features}]
  hostnames: [external-auth.bench.test]
  rules:
    - backendRefs: [{name: origin, port: 80}]
      filters: [{type: ExtensionRef, extensionRef: {group: k8s.nginx.org, kind: Policy, name: external-auth}}]
---
apiVersion: k8s.nginx.org/v1
kind: Policy
metadata: {name: external-auth}
spec: {externalAuth: {authServiceName: origin-again, authURI: /}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: tracing}
spec:
  parentRefs: [{name: features}]
  hostnames: [tracing.bench.test]
  rules:
    - backendRefs: [{name: origin, port: 80}]
---
apiVersion: gateway.nginx.org/v1alpha2
kind: ObservabilityPolicy
metadata: {name: tracing}
spec:
  targetRefs: [{group: gateway.networking.k8s.io, kind: HTTPRoute, name: tracing}]
  tracing: {strategy: ratio, ratio: 100}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: waf}
spec:
  parentRefs: [{name: features}]
  hostnames: [waf.bench.test]
  rules:
    - backendRefs: [{name: origin, port: 80}]
---
apiVersion: gateway.nginx.org/v1alpha1
kind: WAFPolicy
metadata: {name: waf}
spec:
  targetRefs: [{group: gateway.networking.k8s.io, kind: HTTPRoute, name: waf}]
  type: CoreRuleSet
