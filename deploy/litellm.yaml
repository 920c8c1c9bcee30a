# Add this to LiteLLM's config, before any moderation or privacy guardrail.
guardrails:
  - guardrail_name: lexmend
    litellm_params:
      guardrail: generic_guardrail_api
      mode: pre_call
      api_base: http://localhost:8080
      api_key: os.environ/LEXMEND_API_KEY  # leave out if lexmend has no key
      default_on: true
      extra_headers: [x-lexmend-mode, x-lexmend-vocabulary]
      # With signed thinking blocks in repair mode, or max_obfuscation, use fail_closed and true instead.
      unreachable_fallback: fail_open
      fail_on_error: false
