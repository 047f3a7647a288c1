with invoices as (

    select * from {{ source('billing', 'invoices') }}
    where not is_test

),

refunds as (

    select * from {{ ref('stg_billing__refunds') }}

),

refunds_by_invoice as (

    select
        invoice_id,
        sum(amount) as refunded
    from refunds
    group by invoice_id

)

select
    {{ billing_month('invoices.issued_on') }} as billing_month,
    count(*) as invoices,
    sum(invoices.amount) / 100 as billed,
    coalesce(sum(refunds_by_invoice.refunded), 0) as refunded
from invoices
left join refunds_by_invoice on invoices.invoice_id = refunds_by_invoice.invoice_id
group by billing_month
