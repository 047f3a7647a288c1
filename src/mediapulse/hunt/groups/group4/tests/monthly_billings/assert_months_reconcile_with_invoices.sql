-- Each month has the sums of the invoices issued in it, and of their refunds, or 0.

with entries as (

    select
        issued_on,
        amount as billed,
        0 as refunded
    from {{ ref('stg_billing__invoices') }}
    union all
    select
        invoices.issued_on,
        0 as billed,
        refunds.amount as refunded
    from {{ ref('stg_billing__refunds') }} as refunds
    inner join {{ ref('stg_billing__invoices') }} as invoices on refunds.invoice_id = invoices.invoice_id

)

select mart.billing_month
from entries
left join {{ ref('monthly_billings') }} as mart on date_trunc('month', entries.issued_on) = mart.billing_month
group by mart.billing_month, mart.billed, mart.refunded
having sum(entries.billed) is distinct from mart.billed or sum(entries.refunded) is distinct from mart.refunded
