sources:
  - name: online
    description: The web shop, copied into the warehouse every day at noon.
    schema: raw
    tables:
      - name: online_sales
        description: One row per sale. A refund has a negative amount.

  - name: store
    description: The stores' tills, copied into the warehouse every day at noon.
    schema: raw
    tables:
      - name: store_sales
        description: One row per sale. The tills number their own sales.
