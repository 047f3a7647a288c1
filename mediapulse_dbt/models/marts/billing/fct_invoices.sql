{{ config(materialized='view') }}

with invoices as (

    select * from {{ ref('stg_billing__invoices') }}

)

select
    invoice_id,
    subscriber_id,
    issued_on,
    paid_on,
    amount * (100 - coalesce(discount_pct, 0)) / 100 as amount_due
from invoices
