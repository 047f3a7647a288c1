models:
  - name: late_fees
    description: One row per paid invoice, with the fee for paying it late.

unit_tests:
  - name: the_fee_starts_on_the_eighth_day
    model: late_fees
    given:
      - input: ref('stg_billing__invoices')
        rows:
          - {invoice_id: unpaid, subscriber_id: S1, due_on: 2026-01-10, paid_on: null, amount: 20}
          - {invoice_id: early, subscriber_id: S1, due_on: 2026-01-10, paid_on: 2026-01-05, amount: 20}
          - {invoice_id: day_7, subscriber_id: S1, due_on: 2026-01-10, paid_on: 2026-01-17, amount: 20}
          - {invoice_id: day_8, subscriber_id: S1, due_on: 2026-01-10, paid_on: 2026-01-18, amount: 20}
      - input: ref('stg_billing__subscribers')
        rows:
          - {subscriber_id: S1, plan: basic_monthly}
    expect:
      rows:
        - {invoice_id: early, days_late: 0, late_fee: 0}
        - {invoice_id: day_7, days_late: 7, late_fee: 0}
        - {invoice_id: day_8, days_late: 8, late_fee: 2}

  - name: the_fee_has_a_ceiling_and_spares_students
    model: late_fees
    given:
      - input: ref('stg_billing__invoices')
        rows:
          - {invoice_id: large, subscriber_id: S1, due_on: 2026-01-10, paid_on: 2026-02-10, amount: 174}
          - {invoice_id: student, subscriber_id: S2, due_on: 2026-01-10, paid_on: 2026-02-10, amount: 20}
      - input: ref('stg_billing__subscribers')
        rows:
          - {subscriber_id: S1, plan: premium_annual}
          - {subscriber_id: S2, plan: student_monthly}
    expect:
      rows:
        - {invoice_id: large, late_fee: 5}
        - {invoice_id: student, late_fee: 0}
