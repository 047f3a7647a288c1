with subscribers as (

    select * from {{ ref('stg_billing__subscribers') }}

),

credit_checks as (

    select * from {{ ref('int_credit_checks') }}

)

select
    subscribers.subscriber_id,
    subscribers.country
from subscribers
inner join credit_checks on subscribers.subscriber_id = credit_checks.subscriber_id
where subscribers.plan = 'basic_monthly' and credit_checks.open_invoices = 0
