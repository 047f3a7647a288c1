groups:
  - name: finance
    owner:
      name: Finance
      email: finance@example.com
