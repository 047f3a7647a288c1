with source as (

    select * from {{ source('billing', 'invoices') }}

)

select
    invoice_id,
    subscriber_id,
    issued_on,
    due_on,
    paid_on,
    discount_pct,
    cast(amount / 100 as decimal(10, 2)) as amount
from source
where not is_test
