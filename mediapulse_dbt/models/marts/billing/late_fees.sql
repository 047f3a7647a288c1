with invoices as (

    select * from {{ ref('stg_billing__invoices') }}

),

subscribers as (

    select * from {{ ref('stg_billing__subscribers') }}

),

paid as (

    select
        invoices.invoice_id,
        invoices.amount,
        subscribers.plan,
        greatest(date_diff('day', invoices.due_on, invoices.paid_on), 0) as days_late
    from invoices
    left join subscribers on invoices.subscriber_id = subscribers.subscriber_id
    where invoices.paid_on is not null

)

select
    invoice_id,
    days_late,
    cast(
        case
            when plan = 'student_monthly' then 0
            when days_late <= 7 then 0
            else least(amount * 0.10, 5)
        end as decimal(10, 2)
    ) as late_fee
from paid
