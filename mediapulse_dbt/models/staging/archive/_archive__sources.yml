sources:
  - name: archive
    description: The books of the old mail-order business, one table a year. They are closed, and never change.
    schema: raw
    tables:
      - name: sales_2022
        description: One row per order that was placed in 2022.
      - name: sales_2023
        description: One row per order that was placed or revised in 2023.
      - name: sales_2024
        description: One row per order that was placed or revised in 2024.
