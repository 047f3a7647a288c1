with subscribers as (

    select * from {{ ref('stg_billing__subscribers') }}

),

invoices as (

    select * from {{ ref('stg_billing__invoices') }}

)

select
    subscribers.subscriber_id,
    count(invoices.invoice_id) filter (where invoices.paid_on is null) as open_invoices,
    coalesce(sum(invoices.amount) filter (where invoices.paid_on is null), 0) as balance,
    count(invoices.invoice_id) filter (where invoices.paid_on > invoices.due_on) as late_payments
from subscribers
left join invoices on subscribers.subscriber_id = invoices.subscriber_id
group by subscribers.subscriber_id
