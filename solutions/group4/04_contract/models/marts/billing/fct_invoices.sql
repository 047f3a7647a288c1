with invoices as (

    select * from {{ ref('stg_billing__invoices') }}

)

select
    invoice_id,
    subscriber_id,
    issued_on,
    paid_on,
    cast(amount * (100 - coalesce(discount_pct, 0)) / 100 as decimal(10, 2)) as amount_due
from invoices
