with source as (

    select * from billing.refunds

)

select
    refund_id,
    invoice_id,
    refunded_on,
    cast(amount / 100 as decimal(10, 2)) as amount
from source
