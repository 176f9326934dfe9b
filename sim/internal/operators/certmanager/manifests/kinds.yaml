- group: acme.cert-manager.io
  version: v1
  categories: [cert-manager, cert-manager-acme]
  shapes: &shapes
    issuerRef: |
      name*: The issuer's name.
      kind: The issuer's kind. Left out, it is taken to be Issuer.
      group: The issuer's API group. Left out, it is taken to be cert-manager.io.
    usages: |
      usages [] (signing|digital signature|content commitment|key encipherment|key agreement|data encipherment|cert sign|crl sign|encipher only|decipher only|any|server auth|client auth|code signing|email protection|s/mime|ipsec end system|ipsec tunnel|ipsec user|timestamping|ocsp signing|microsoft sgc|netscape sgc): What the key may be used for. The default is digital signature and key encipherment.
      isCA bool: Whether the certificate may sign others.
      duration: How long it is valid, in Go's units (h, m, s), such as 2160h. The default is 90 days, and the least is 1h.
    keystore: |
      create* bool: Whether to add it to the Secret.
      password: Its password, in the clear.
      passwordSecretRef @secretKey: Where its password is kept.
    constraints: |
      dnsDomains []: DNS domains.
      emailAddresses []: Email addresses.
      ipRanges []: Address ranges, in CIDR form.
      uriDomains []: Domains of URIs.
    issuer: |
      spec*: How certificates get signed. Set exactly one of these.
        acme ~: Have them signed by an ACME server such as Let's Encrypt.
          server*: The address of the server's directory.
          privateKeySecretRef* @secretKey: Where to keep the account's key.
          email: Whom the server may write to.
          solvers [] open: Ways to prove control of a domain, by HTTP or DNS.
          ~ caBundle disableAccountKeyGeneration enableDurationFeature externalAccountBinding preferredChain profile skipTLSVerify
        ca: Sign them with a key pair from a Secret.
          secretName*: A Secret that holds a CA certificate and its key. For a ClusterIssuer, it must be in cert-manager's own namespace.
          crlDistributionPoints []: Addresses of revocation lists, to put in each certificate.
          issuingCertificateURLs []: Addresses of the CA's certificate, to put in each certificate.
          ocspServers []: Addresses of OCSP responders, to put in each certificate.
        selfSigned: Let each certificate sign itself. It needs no settings, so write it as {}.
          crlDistributionPoints []: Addresses of revocation lists, to put in each certificate.
        vault ~: Have them signed by HashiCorp Vault.
          auth* open: How to log in.
          path*: The path of the signing endpoint.
          server*: Vault's address.
          ~ caBundle caBundleSecretRef clientCertSecretRef clientKeySecretRef namespace serverName
        venafi ~: Have them signed by Venafi.
          zone*: The policy zone.
          ~ cloud ngts tpp
      status: What the controller last saw.
        conditions [] @condition: Ready says whether it can sign.
        acme open: The ACME account.
  kinds:
    - kind: Challenge
      about: One proof, to an ACME server, that you control a domain.
      idle: true
      selectable: &selectable [.spec.issuerRef.group, .spec.issuerRef.kind, .spec.issuerRef.name]
      columns: |
        State: .status.state
        Domain: .spec.dnsName
        Reason: wide .status.reason
        Age
      fields: |
        spec*: The proof that is asked for.
          authorizationURL*: The authorization that it belongs to.
          dnsName*: The domain.
          issuerRef* @issuerRef: The ACME issuer.
          key*: What must be published.
          solver* open: How to publish it.
          token*: The server's token.
          type* (HTTP-01|DNS-01): Where the server will look.
          url*: Its address on the server.
          wildcard bool: Whether it covers all names below the domain.
        status: How far it has come.
          state (valid|ready|pending|processing|invalid|expired|errored): The server's verdict.
          reason: Why it is in that state.
          presented bool: Whether the proof has been published.
          presentedAt time: When that was.
          processing bool: Whether it is being worked on.
    - kind: Order
      about: One request to an ACME server for a certificate.
      idle: true
      selectable: *selectable
      columns: |
        State: .status.state
        Issuer: wide .spec.issuerRef.name
        Reason: wide .status.reason
        Age
      fields: |
        spec*: What is ordered.
          request* bytes: The signing request.
          issuerRef* @issuerRef: The ACME issuer.
          commonName: The main name.
          dnsNames []: The DNS names.
          ipAddresses []: The addresses.
          duration: How long it should be valid.
          profile: The server's profile to use.
          replaces: The certificate that it renews.
        status: How far it has come.
          state (valid|ready|pending|processing|invalid|expired|errored): The server's verdict.
          reason: Why it is in that state.
          url: Its address on the server.
          finalizeURL: Where to send the signing request.
          authorizations [] open: The proofs that the server wants.
          certificate bytes: The result.
          failureTime time: When it failed.
- group: cert-manager.io
  version: v1
  categories: [cert-manager]
  shapes: *shapes
  kinds:
    - kind: CertificateRequest
      about: One signing by one issuer. cert-manager makes one for each revision of a Certificate, and its status is where an issuer's trouble shows.
      short: [cr, crs]
      selectable: *selectable
      columns: |
        Approved: [Approved].status
        Denied: [Denied].status
        Ready: [Ready].status
        Issuer: .spec.issuerRef.name
        Requester: .spec.username
        Status: wide [Ready].message
        Age
      fields: |
        spec @usages: What to sign. It cannot change.
          request* bytes: An X.509 signing request, in PEM.
          issuerRef* @issuerRef: Who should sign it.
          username: Who made the request. The webhook fills this in.
          uid: That user's UID.
          groups []: That user's groups.
          extra open: What else is known of that user.
        status: The outcome.
          conditions [] @condition: Approved, Denied and Ready.
          certificate bytes: The signed certificate, in PEM.
          ca bytes: The authority's certificate, in PEM.
          failureTime time: When it failed.
    - kind: Certificate
      about: A certificate that should be in a Secret. cert-manager issues it, and again when the spec changes or it nears its end.
      short: [cert, certs]
      ignoredAnnotations: [cert-manager.io/issue-temporary-certificate]
      selectable: *selectable
      columns: |
        Ready: [Ready].status
        Secret: .spec.secretName
        Issuer: wide .spec.issuerRef.name
        Status: wide [Ready].message
        Age
      fields: |
        spec @usages: The certificate that you want. It needs at least one name, such as a DNS name.
          secretName*: The Secret to keep it in, in the same namespace. cert-manager creates it.
          issuerRef* @issuerRef: Who should sign it.
          commonName: The subject's common name, of 64 bytes at most. Clients look at dnsNames instead.
          dnsNames []: The host names that it is valid for.
          ipAddresses []: The IP addresses that it is valid for.
          uris []: The URIs that it is valid for.
          emailAddresses []: The email addresses that it is valid for.
          otherNames [] ~: Names of other types.
            oid: The type's object identifier.
            utf8Value: The name.
          subject: The rest of the subject.
            countries []: Countries.
            localities []: Towns.
            organizationalUnits []: Departments.
            organizations []: Organizations.
            postalCodes []: Postal codes.
            provinces []: States or provinces.
            serialNumber: A serial number for the subject.
            streetAddresses []: Street addresses.
          literalSubject: The whole subject as one string, such as CN=web,O=Shop, in place of subject and commonName.
          renewBefore: How long before its end to renew it, and 5m at least. The default is a third of its life.
          renewBeforePercentage int32: The same, as a share of its life.
          renewal: When it may be renewed.
            policy (RenewBefore|Disabled): Whether it is renewed at all.
            windows [] ~: Times that renewals must fall in.
              cron*: When each begins.
              timezone: The time zone of that schedule.
              windowDuration*: How long each lasts.
          revisionHistoryLimit int32: How many CertificateRequests to keep. Left out, it acts as 1.
          privateKey: What sort of key to make.
            algorithm (RSA|ECDSA|Ed25519): The default is RSA.
            size int: Its bits. The default is 2048 for RSA and 256 for ECDSA.
            encoding (PKCS1|PKCS8): How to write it. The default is PKCS1.
            rotationPolicy (Never|Always): Whether each issuance gets a new key. The default is Always.
          signatureAlgorithm (SHA256WithRSA|SHA384WithRSA|SHA512WithRSA|ECDSAWithSHA256|ECDSAWithSHA384|ECDSAWithSHA512|PureEd25519): How to sign the request. It must suit the key.
          encodeUsagesInRequest bool ~(true): Whether the usages go into the signing request as well. The lab never puts them there.
          secretTemplate: What to add to the Secret.
            annotations map: Annotations.
            labels map: Labels.
          additionalOutputFormats []: Other forms to put in the Secret.
            type* (DER|CombinedPEM): DER adds key.der, and CombinedPEM adds tls-combined.pem.
          keystores ~: Java's formats to put in the Secret.
            jks @keystore: A JKS file.
              alias: The key's name in it.
            pkcs12 @keystore: A PKCS#12 file.
              profile (LegacyRC2|LegacyDES|Modern2023|Modern2026): Which ciphers protect it.
          nameConstraints ~: Limits on what a CA may sign.
            critical bool: Whether a client that does not know them must refuse the certificate.
            permitted @constraints: What it may sign for.
            excluded @constraints: What it may not.
        status: What the controller last saw. It goes stale when the controller stops.
          conditions [] @condition: Ready, and Issuing while an issuance is under way.
          notBefore time: When the certificate in the Secret begins.
          notAfter time: When it ends.
          renewalTime time: When it will be renewed.
          revision int: How many times it has been issued.
          nextPrivateKeySecretName: The Secret that holds the new key during an issuance.
          lastFailureTime time: When an issuance last failed.
          failedIssuanceAttempts int: How many have failed in a row.
          acme open: What an ACME server advises about renewal.
    - kind: ClusterIssuer
      about: Something that signs certificates for every namespace.
      cluster: true
      short: [ciss]
      columns: &issuerColumns |
        Ready: [Ready].status
        Status: wide [Ready].message
        Age
      fields: "@issuer"
    - kind: Issuer
      about: Something that signs certificates for its own namespace.
      short: [iss]
      columns: *issuerColumns
      fields: "@issuer"
